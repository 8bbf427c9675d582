<?xml version="1.0"?>

<Component
    Name="NetworkTransformComponent"
    Namespace="Airframe"
    OverrideComponent="true"
    OverrideController="true"
    OverrideInclude="Code/NetworkTransformComponent.h"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">

    <!-- It has the name of a stock component, and takes its place in this project. -->
    <ComponentRelation Constraint="Weak" HasController="false" Name="SceneNodeComponent" Namespace="Renderer" Include="Renderer/SceneNodeComponent.h" />

    <NetworkProperty Type="AZ::Vector3" Name="berth" Init="AZ::Vector3::CreateZero()" Container="Object"
        ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="true" IsPredictable="true"
        ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="true" />
    <NetworkProperty Type="AZ::Quaternion" Name="attitude" Init="AZ::Quaternion::CreateIdentity()" Container="Object"
        ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="true" IsPredictable="true"
        ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="false" />
    <NetworkProperty Type="NetEntityId" Name="towedBy" Init="InvalidNetEntityId" Container="Object"
        ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="true" IsRewindable="false" IsPredictable="false"
        ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="true" />
    <NetworkProperty Type="int32_t" Name="towHook" Init="-1" Container="Object"
        ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="false" IsRewindable="false" IsPredictable="false"
        ExposeToEditor="false" ExposeToScript="false" GenerateEventBindings="false" Description="" />
</Component>
