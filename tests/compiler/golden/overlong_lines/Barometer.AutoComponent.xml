<Component Name="Barometer" Namespace="Game">
    <NetworkProperty Type="Vector3" Name="SmoothedPressureGradientAcrossTheWholeOfTheUpperDeck" ReplicateFrom="Authority" ReplicateTo="Client" IsRewindable="true" ExposeToEditor="true" GenerateEventBindings="true"/>
</Component>
