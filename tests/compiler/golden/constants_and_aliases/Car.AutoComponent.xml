<Component Name="Car" Namespace="Game">
    <ArchetypeProperty Type="Label" Name="Names" Container="Array" Count="Seats"/>
    <ArchetypeProperty Type="Axis" Name="Trim"/>
</Component>
