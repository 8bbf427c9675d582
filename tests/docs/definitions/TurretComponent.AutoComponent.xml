<Component Name="TurretComponent" Namespace="Arena">
    <NetworkProperty Type="NetEntityId" Name="TargetId" ReplicateFrom="Authority" ReplicateTo="Client" ExposeToEditor="true"/>
</Component>
