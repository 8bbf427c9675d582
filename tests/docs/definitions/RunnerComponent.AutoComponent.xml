<Component Name="RunnerComponent" Namespace="Arena">
    <ArchetypeProperty Type="float" Name="Speed" Init="6"/>
    <NetworkInput Type="float" Name="Throttle"/>
    <NetworkProperty Type="float" Name="Distance" ReplicateFrom="Authority" ReplicateTo="Client" IsPredictable="true"/>
</Component>
