<Component Name="HealthComponent" Namespace="Arena">
    <ArchetypeProperty Type="float" Name="MaxHealth" Init="100"/>
    <NetworkProperty Type="float" Name="HitPoints" Init="100" ReplicateFrom="Authority" ReplicateTo="Client" IsRewindable="true"/>
</Component>
