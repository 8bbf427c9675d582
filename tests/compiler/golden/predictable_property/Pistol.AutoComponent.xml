<Component Name="Pistol" Namespace="Game">
    <NetworkProperty Type="uint8" Name="Ammo" ReplicateFrom="Authority" ReplicateTo="Client" IsPredictable="true"/>
</Component>
