<Component Name="Car" Namespace="Game">
    <ComponentRelation Constraint="Required" Name="Engine" HasController="true" Description="What drives it."/>
    <ComponentRelation Constraint="Weak" Name="Trailer" HasController="true"/>
    <ComponentRelation Constraint="Optional" Name="Paint" Include="paint.py"/>
    <ComponentRelation Constraint="Incompatible" Name="Boat"/>
</Component>
