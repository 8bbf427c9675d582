<Component Name="Hand" Namespace="Game">
    <NetworkProperty Type="uint8" Name="Card" ReplicateFrom="Authority" ReplicateTo="Autonomous"/>
    <NetworkProperty Type="uint32" Name="Seed" ReplicateFrom="Authority" ReplicateTo="Server"/>
    <NetworkProperty Type="bool" Name="Ready" ReplicateFrom="Autonomous" ReplicateTo="Authority"/>
</Component>
