<?xml version="1.0"?>
<Component Name="Mover" Namespace="Lab" OverrideController="true" OverrideInclude="tests.game.behaviour"
           Description="A predicted player who walks and shoots.">
    <ComponentRelation Constraint="Required" HasController="true" Name="NetworkTransformComponent" Namespace="Multiplayer"/>
    <ComponentRelation Constraint="Weak" HasController="true" Name="Health" Namespace="Lab"/>
    <ArchetypeProperty Type="float" Name="Thrust" Init="20"/>

    <NetworkInput Type="float" Name="Forward"/>
    <NetworkInput Type="Axis" Name="Turn"/>
    <NetworkInput Type="Vector3" Name="Shot" Description="Where a shot lands, or zero."/>

    <NetworkProperty Type="Vector3" Name="Velocity" ReplicateFrom="Authority" ReplicateTo="Autonomous" IsPredictable="true"/>
    <NetworkProperty Type="uint32" Name="Steps" ReplicateFrom="Authority" ReplicateTo="Autonomous" IsPredictable="true"/>
    <NetworkProperty Type="bool" Name="Sprinting" ReplicateFrom="Authority" ReplicateTo="Client" IsPredictable="true" GenerateEventBindings="true"/>

    <RemoteProcedure Name="Toggle" InvokeFrom="Autonomous" HandleOn="Authority"/>
    <RemoteProcedure Name="Footstep" InvokeFrom="Autonomous" HandleOn="Authority"><Param Type="uint32" Name="Step"/></RemoteProcedure>
</Component>
