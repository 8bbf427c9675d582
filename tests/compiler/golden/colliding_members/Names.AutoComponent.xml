<Component Name="Names" Namespace="Game" Hooks="Replication">
    <NetworkProperty Type="int" Name="Property" ReplicateFrom="Authority" ReplicateTo="Client" GenerateEventBindings="true"/>
    <NetworkProperty Type="int" Name="Value" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="int" Name="Slot" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <ArchetypeProperty Type="int" Name="Final"/>
    <ArchetypeProperty Type="int" Name="Frozenset"/>
    <ArchetypeProperty Type="int" Name="Self"/>
    <ArchetypeProperty Type="int" Name="Class"/>
    <NetworkInput Type="int" Name="Property"/>
    <NetworkInput Type="int" Name="Value"/>
</Component>
