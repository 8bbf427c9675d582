<?xml version="1.0"?>

<Component
    Name="EngineRoomComponent"
    Namespace="SkyFerry"
    OverrideComponent="true"
    OverrideController="true"
    OverrideInclude="Code/EngineRoomComponent.h"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">

    <ComponentRelation Constraint="Weak" HasController="true" Name="HelmComponent" Namespace="SkyFerry" Include="SkyFerry/HelmComponent.h" />

    <ArchetypeProperty Type="BoilerSpec" Name="Boilers" Init="" Container="Array" Count="BoilerCount" ExposeToEditor="true" />
    <ArchetypeProperty Type="AZ::TimeMs" Name="WarmUp" Init="AZ::TimeMs{ 4500 }" ExposeToEditor="true" />
    <ArchetypeProperty Type="AZStd::string" Name="HissSound" Init="&quot;steam_release&quot;" ExposeToEditor="true" />
    <ArchetypeProperty Type="AZ::Vector3" Name="FunnelOffset" Init="AZ::Vector3::CreateZero()" ExposeToEditor="true" />
    <ArchetypeProperty Type="Multiplayer::NetworkSpawnable" Name="SmokePrefab" Init="" ExposeToEditor="true" />
    <ArchetypeProperty Type="AZ::Data::Asset&lt;AZ::Render::SootAsset&gt;" Name="Soot" Init="" ExposeToEditor="true" />
    <ArchetypeProperty Type="AZ::EntityId" Name="Firebox" ExposeToEditor="true" />

    <NetworkProperty Type="BoilerState" Name="States" Init="BoilerState()" Container="Array" Count="BoilerCount"
        ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="true" IsPredictable="true"
        ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="false" />
    <NetworkProperty Type="uint8_t" Name="Stokers" Init="2" Container="Array" Count="SkyFerry::BoilerCount"
        ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="false" IsPredictable="false"
        ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="true" />
    <NetworkProperty Type="AZ::TimeMs" Name="SinceStoked" Init="AZ::Time::ZeroTimeMs" Container="Object"
        ReplicateFrom="Authority" ReplicateTo="Server" IsPublic="true" IsRewindable="false" IsPredictable="false"
        ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="false" />
    <NetworkProperty Type="Leak" Name="WorstLeak" Init="{}" Container="Object"
        ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="false" IsPredictable="false"
        ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="true" />

    <RemoteProcedure Name="RPC_VentSteam" InvokeFrom="Authority" HandleOn="Client" IsPublic="true" IsReliable="false" GenerateEventBindings="true">
        <Param Type="BoilerIndex" Name="Boiler" Description="Counted from the bow" />
        <Param Type="Leak" Name="Cause" />
    </RemoteProcedure>
    <RemoteProcedure Name="Douse" InvokeFrom="Server" HandleOn="Authority" IsPublic="true" IsReliable="true" GenerateEventBindings="" Description="" />
</Component>