<Component Name="Probe" Namespace="Hooked" Hooks="Replication Rewind Prediction">
    <NetworkInput Type="uint32" Name="Number"/>

    <NetworkProperty Type="int32" Name="Level" ReplicateFrom="Authority" ReplicateTo="Client" GenerateEventBindings="true"/>
    <NetworkProperty Type="float" Name="TotalMass" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="float" Name="Marks" Container="Vector" Count="4" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <NetworkProperty Type="int32" Name="Secret" ReplicateFrom="Authority" ReplicateTo="Autonomous"/>
    <NetworkProperty Type="int32" Name="Plan" ReplicateFrom="Authority" ReplicateTo="Server"/>
    <NetworkProperty Type="int32" Name="Wish" ReplicateFrom="Autonomous" ReplicateTo="Authority"/>
    <NetworkProperty Type="uint32" Name="Steps" ReplicateFrom="Authority" ReplicateTo="Client" IsPredictable="true"/>
    <NetworkProperty Type="int32" Name="Offset" ReplicateFrom="Authority" ReplicateTo="Client" IsPredictable="true"/>

    <RemoteProcedure Name="Ping" InvokeFrom="Authority" HandleOn="Client"/>
    <RemoteProcedure Name="Bump" InvokeFrom="Autonomous" HandleOn="Authority"/>
</Component>
