<Component Name="Crane" Namespace="Game" OverrideComponent="true" OverrideController="true"
           OverrideInclude="scaffolds/crane.py" Hooks="Replication Rewind Prediction">
    <NetworkInput Type="float" Name="Swing"/>
    <RemoteProcedure Name="Lift" InvokeFrom="Autonomous" HandleOn="Authority" Description="Pick a load up.">
        <Param Type="Load" Name="Load"/>
        <Param Type="Vector3" Name="Where"/>
    </RemoteProcedure>
    <RemoteProcedure Name="Creak" InvokeFrom="Authority" HandleOn="Client"/>
</Component>
