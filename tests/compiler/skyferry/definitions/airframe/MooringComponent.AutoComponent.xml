<?xml version="1.0"?>

<Component
    Name="MooringComponent"
    Namespace="Airframe"
    OverrideComponent="true"
    OverrideController="false"
    OverrideInclude="Code/MooringComponent.h"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">

    <ComponentRelation Constraint="Required" HasController="false" Name="NetworkTransformComponent" Namespace="Airframe" Include="Airframe/NetworkTransformComponent.h" />
    <ComponentRelation Constraint="Required" HasController="false" Name="RopeComponent" Namespace="Physics" Include="Physics/RopeComponent.h" />
</Component>
