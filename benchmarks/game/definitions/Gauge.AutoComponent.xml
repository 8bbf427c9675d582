<Component Name="Gauge" Namespace="Bench">
    <NetworkProperty Type="float" Name="Plain" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="float" Name="Past" ReplicateFrom="Authority" ReplicateTo="Client" IsRewindable="true"/>
    <NetworkProperty Type="Vector3" Name="Point" ReplicateFrom="Authority" ReplicateTo="Client"/>
</Component>
