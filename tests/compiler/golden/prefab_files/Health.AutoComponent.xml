<Component Name="Health" Namespace="Game">
    <ArchetypeProperty Type="float" Name="MaxHealth" Init="100"/>
    <ArchetypeProperty Type="Armour" Name="Armour"/>
    <NetworkProperty Type="Team" Name="Team" ExposeToEditor="true"
                     ReplicateFrom="Authority" ReplicateTo="Client"/>
</Component>
