<Component Name="HealthComponent" Namespace="Arena">
    <ArchetypeProperty Type="float" Name="MaxHealth" Init="100"/>
    <NetworkProperty Type="float" Name="HitPoints" Init="100" IsRewindable="true"
                     ReplicateFrom="Authority" ReplicateTo="Client" GenerateEventBindings="true"/>
</Component>
