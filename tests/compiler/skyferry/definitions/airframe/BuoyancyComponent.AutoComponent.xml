<?xml version="1.0"?>

<Component
    Name="BuoyancyComponent"
    Namespace="Airframe"
    OverrideComponent="false"
    OverrideController="true"
    OverrideInclude="Code/BuoyancyComponent.h"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">

    <ComponentRelation Constraint="Required" HasController="true" Name="NetworkTransformComponent" Namespace="Airframe" Include="Airframe/NetworkTransformComponent.h" />
    <ComponentRelation Constraint="Incompatible" Name="MooringComponent" />

    <RemoteProcedure Name="ApplyGust" InvokeFrom="Server" HandleOn="Authority" IsPublic="true" IsReliable="true" GenerateEventBindings="false">
        <Param Type="AZ::Vector3" Name="force" />
        <Param Type="float" Name="seconds" />
    </RemoteProcedure>
</Component>
