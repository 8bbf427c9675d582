<Component Name="WalkerComponent" Namespace="Arena"
           OverrideController="true" OverrideInclude="arena/walker.py">
    <ComponentRelation Constraint="Required" HasController="true"
                       Name="NetworkTransformComponent" Namespace="Multiplayer"/>
    <ArchetypeProperty Type="float" Name="Speed" Init="4" Description="Metres per second"/>
    <NetworkInput Type="Vector2" Name="Direction"/>
</Component>
