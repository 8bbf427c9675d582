<Component Name="Target" Namespace="Game">
    <NetworkProperty Type="Vector3" Name="Centre" ReplicateFrom="Authority" ReplicateTo="Client" IsRewindable="true"/>
</Component>
