<?xml version="1.0"?>
<Component Name="SailorComponent" Namespace="Harbor"
           OverrideController="true" OverrideInclude="harbor/components/sailor.py"
           Description="A player: their name and score, and what they ask of the harbor.">
    <ComponentRelation Constraint="Required" HasController="true" Name="NetworkTransformComponent" Namespace="Multiplayer"/>
    <ComponentRelation Constraint="Required" HasController="true" Name="SwimmingComponent" Namespace="Swimming"/>
    <ComponentRelation Constraint="Required" HasController="true" Name="RiderComponent" Namespace="Mounting"/>

    <ArchetypeProperty Type="float" Name="RescueSeconds" Init="2" Description="From drowning to being revived on the quay."/>
    <ArchetypeProperty Type="float" Name="RepairReach" Init="6"/>

    <NetworkProperty Type="string&lt;MaxNameBytes&gt;" Name="Name" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="uint32" Name="Score" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="uint32" Name="Soakings" ReplicateFrom="Authority" ReplicateTo="Client" GenerateEventBindings="true"/>
    <NetworkProperty Type="uint32" Name="Rescues" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="uint8" Name="Balls" Init="MaxBalls" ReplicateFrom="Authority" ReplicateTo="Autonomous" IsPredictable="true"/>

    <RemoteProcedure Name="Throw" InvokeFrom="Autonomous" HandleOn="Authority">
        <Param Type="Heading" Name="Aim"/>
    </RemoteProcedure>
    <RemoteProcedure Name="Repair" InvokeFrom="Autonomous" HandleOn="Authority" Description="Mends the nearest vehicle."/>
</Component>
