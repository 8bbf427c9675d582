<?xml version="1.0"?>

<Component
    Name="TelegraphComponent"
    Namespace="Airframe"
    OverrideComponent="true"
    OverrideController="true"
    OverrideInclude="Code/TelegraphComponent.h"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">

    <Include File="Airframe/OrderLog.h" />

    <NetworkProperty Type="Multiplayer::ClientInputId" Name="LastOrder" Init="Multiplayer::ClientInputId{ 0 }" Container="Object"
        ReplicateFrom="Authority" ReplicateTo="Server" IsPublic="false" IsRewindable="false" IsPredictable="false"
        ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="false" />
    <NetworkProperty Type="AzNetworking::ConnectionId" Name="Wire" Init="AzNetworking::InvalidConnectionId" Container="Object"
        ReplicateFrom="Authority" ReplicateTo="Server" IsPublic="true" IsRewindable="false" IsPredictable="false"
        ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="false" />
    <NetworkProperty Type="uint64_t" Name="Serial" Init="0" Container="Object"
        ReplicateFrom="Authority" ReplicateTo="Server" IsPublic="true" IsRewindable="false" IsPredictable="false"
        ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="false" />

    <NetworkInput Type="OrderLog" Name="Backlog" Init="" />

    <RemoteProcedure Name="RingOrders" InvokeFrom="Autonomous" HandleOn="Authority" IsPublic="false" IsReliable="false" GenerateEventBindings="false">
        <Param Type="Airframe::OrderLog" Name="orders" />
        <Param Type="AZ::HashValue32" Name="checksum" />
    </RemoteProcedure>
    <RemoteProcedure Name="RingBack" InvokeFrom="Authority" HandleOn="Autonomous" IsPublic="true" IsReliable="false" GenerateEventBindings="false" Description="The engine room answers the bridge.">
        <Param Type="Multiplayer::HostFrameId" Name="frame" />
        <Param Type="Multiplayer::ClientInputId" Name="order" />
        <Param Type="AzNetworking::PacketEncodingBuffer" Name="reply" />
    </RemoteProcedure>
</Component>
