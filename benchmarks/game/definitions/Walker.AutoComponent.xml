<Component Name="Walker" Namespace="Bench" OverrideController="true" OverrideInclude="benchmarks.game.walker">
    <ComponentRelation Constraint="Required" HasController="true" Name="NetworkTransformComponent" Namespace="Multiplayer"/>
    <NetworkInput Type="float" Name="Heading"/>
    <NetworkProperty Type="Vector3" Name="Velocity" ReplicateFrom="Authority" ReplicateTo="Autonomous" IsPredictable="true"/>
</Component>
