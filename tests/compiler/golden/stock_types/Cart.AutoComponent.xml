<Component Name="Cart" Namespace="Game">
    <ComponentRelation Constraint="Required" Name="NetworkTransformComponent" Namespace="Multiplayer" HasController="true"/>
    <NetworkProperty Type="Swimming::SwimState" Name="Wetness" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkInput Type="Mounting::DriveInput" Name="Controls"/>
</Component>
