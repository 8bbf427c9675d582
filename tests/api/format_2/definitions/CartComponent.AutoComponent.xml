<Component Name="CartComponent" Namespace="Depot" OverrideController="true" OverrideInclude="depot.cart"
           Description="Input and prediction, on the stock transform.">
    <ComponentRelation Constraint="Required" Name="NetworkTransformComponent" Namespace="Multiplayer" HasController="true"/>
    <ComponentRelation Constraint="Optional" Name="RiderComponent" HasController="true"/>
    <ArchetypeProperty Type="float" Name="Speed" Init="3"/>
    <NetworkInput Type="Axis" Name="Push" ExposeToScript="true" Description="Along X."/>
    <NetworkInput Type="Mounting::DriveInput" Name="Controls"/>
    <NetworkProperty Type="uint32" Name="Pushes" ReplicateFrom="Authority" ReplicateTo="Autonomous" IsPredictable="true"/>
    <NetworkProperty Type="bool" Name="Lit" ReplicateFrom="Authority" ReplicateTo="Client" IsPredictable="true"/>
    <RemoteProcedure Name="Light" InvokeFrom="Autonomous" HandleOn="Authority">
        <Param Type="bool" Name="On"/>
    </RemoteProcedure>
</Component>
