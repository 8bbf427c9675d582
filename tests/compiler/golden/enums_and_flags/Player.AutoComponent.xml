<Component Name="Player" Namespace="Game">
    <ArchetypeProperty Type="Team" Name="Team" Init="Blue"/>
    <ArchetypeProperty Type="Buffs" Name="Buffs" Init="Haste | Shield"/>
</Component>
