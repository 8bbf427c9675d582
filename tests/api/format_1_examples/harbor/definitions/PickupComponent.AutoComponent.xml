<?xml version="1.0"?>
<Component Name="PickupComponent" Namespace="Harbor"
           OverrideController="true" OverrideInclude="harbor/components/pickup.py"
           Description="Refills the first sailor to reach it, and comes back later.">
    <ComponentRelation Constraint="Required" Name="NetworkTransformComponent" Namespace="Multiplayer"/>

    <ArchetypeProperty Type="float" Name="Radius" Init="1"/>
    <ArchetypeProperty Type="float" Name="AwaySeconds" Init="4"/>

    <NetworkProperty Type="bool" Name="Available" Init="true" ReplicateFrom="Authority" ReplicateTo="Client"/>
</Component>
