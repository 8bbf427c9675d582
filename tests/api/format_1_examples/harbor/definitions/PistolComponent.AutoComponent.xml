<?xml version="1.0"?>
<Component Name="PistolComponent" Namespace="Harbor"
           OverrideComponent="true" OverrideController="true" OverrideInclude="harbor/components/pistol.py"
           Description="A water pistol that hits what its player saw.">
    <ComponentRelation Constraint="Required" Name="NetworkTransformComponent" Namespace="Multiplayer"/>
    <ComponentRelation Constraint="Required" HasController="true" Name="SailorComponent"/>

    <ArchetypeProperty Type="float" Name="Reach" Init="10"/>
    <ArchetypeProperty Type="uint8" Name="ReloadTicks" Init="8"/>

    <NetworkInput Type="bool" Name="Trigger"/>
    <NetworkInput Type="Heading" Name="Aim"/>

    <NetworkProperty Type="uint8" Name="Tank" Init="FullTank" ReplicateFrom="Authority" ReplicateTo="Autonomous" IsPredictable="true"/>
    <NetworkProperty Type="uint8" Name="Cooldown" ReplicateFrom="Authority" ReplicateTo="Autonomous" IsPredictable="true"/>

    <RemoteProcedure Name="ShowJet" InvokeFrom="Authority" HandleOn="Client" IsReliable="false">
        <Param Type="Vector3" Name="End"/>
    </RemoteProcedure>
</Component>
