<?xml version="1.0"?>

<Component
    Name="ScriptedKiteComponent"
    Namespace="FerryTrials"
    OverrideComponent="false"
    OverrideController="false"
    OverrideInclude=""
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">

    <ComponentRelation Constraint="Required" HasController="true" Name="NetworkTransformComponent" Namespace="Airframe" Include="Airframe/NetworkTransformComponent.h" />

    <NetworkInput Type="float" Name="Tug" Init="0.0f" ExposeToScript="true" />
    <NetworkProperty Type="int" Name="Loops" Init="0" Container="Object"
        ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="false" IsPredictable="false"
        ExposeToEditor="true" ExposeToScript="true" GenerateEventBindings="true" />

    <RemoteProcedure Name="Dive" InvokeFrom="Authority" HandleOn="Autonomous" IsPublic="true" IsReliable="true" GenerateEventBindings="true">
        <Param Type="float" Name="Depth" />
    </RemoteProcedure>
    <RemoteProcedure Name="Flutter" InvokeFrom="Authority" HandleOn="Client" IsPublic="false" IsReliable="true" GenerateEventBindings="true" />
    <RemoteProcedure Name="Reel" InvokeFrom="Autonomous" HandleOn="Authority" IsPublic="true" IsReliable="true" GenerateEventBindings="true">
        <Param Type="int" Name="Turns" />
    </RemoteProcedure>
</Component>
