<Component Name="BatteryComponent" Namespace="Power">
    <NetworkProperty Type="uint8" Name="Charge" Init="100" ReplicateFrom="Authority" ReplicateTo="Client"/>
</Component>
