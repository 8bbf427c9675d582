<Component Name="Lock" Namespace="Game">
    <NetworkProperty Type="uint8" Name="Wear" ReplicateFrom="Authority" ReplicateTo="Client" IsPublic="false" GenerateEventBindings="true"/>
</Component>
