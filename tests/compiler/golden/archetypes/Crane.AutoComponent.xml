<Component Name="Crane" Namespace="Game">
    <ArchetypeProperty Type="float" Name="Reach" Init="12.5" Suffix="m" Description="From the mast."/>
    <ArchetypeProperty Type="Vector3" Name="Hook" Init="Vector3(0, 0, 2)"/>
    <ArchetypeProperty Type="string" Name="Signs" Container="Vector" Count="2"/>
    <ArchetypeProperty Type="uint8" Name="Model" Init="7" ExposeToEditor="false"/>
</Component>
