<Component Name="Bomb" Namespace="Game">
    <RemoteProcedure Name="Explode" InvokeFrom="Authority" HandleOn="Client" IsReliable="false">
        <Param Type="Vector3" Name="Where"/>
    </RemoteProcedure>
</Component>
