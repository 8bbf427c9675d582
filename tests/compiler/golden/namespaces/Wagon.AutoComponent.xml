<Component Name="Wagon" Namespace="Land">
    <ComponentRelation Constraint="Weak" Name="Ferry" Namespace="Sea"/>
    <ArchetypeProperty Type="Kind" Name="Own"/>
    <ArchetypeProperty Type="Sea::Kind" Name="Carrier"/>
</Component>
