<?xml version="1.0"?>
<Component Name="BallComponent" Namespace="Harbor"
           OverrideComponent="true" OverrideController="true" OverrideInclude="harbor/components/ball.py"
           Description="A thrown ball of water.">
    <ComponentRelation Constraint="Required" HasController="true" Name="NetworkTransformComponent" Namespace="Multiplayer"/>

    <ArchetypeProperty Type="float" Name="SplashRadius" Init="2.5"/>

    <NetworkProperty Type="NetEntityId" Name="Thrower" ReplicateFrom="Authority" ReplicateTo="Server"/>
    <NetworkProperty Type="Vector3" Name="Velocity" ReplicateFrom="Authority" ReplicateTo="Server"/>
</Component>
