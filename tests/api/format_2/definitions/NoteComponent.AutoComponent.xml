<Component Name="NoteComponent" Namespace="Depot" OmitFromClientServerVersionHandshake="true"
           OverrideComponent="true" OverrideInclude="Source/NoteComponent.h">
    <ArchetypeProperty Type="string" Name="Text" Init="'mind the gap'"/>
</Component>
