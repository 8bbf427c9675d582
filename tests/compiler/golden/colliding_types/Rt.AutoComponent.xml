<Component Name="Rt" Namespace="Game" Hooks="Replication">
    <NetworkProperty Type="property" Name="A" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="value" Name="B" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="slot" Name="C" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <ArchetypeProperty Type="frozenset" Name="D"/>
    <ArchetypeProperty Type="self" Name="E"/>
</Component>
