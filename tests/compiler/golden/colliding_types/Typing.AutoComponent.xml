<Component Name="Typing" Namespace="Game">
    <ComponentRelation Constraint="Weak" Name="found" HasController="true"/>
</Component>
