<Component Name="Shop" Namespace="Game">
    <RemoteProcedure Name="Refuse" InvokeFrom="Authority" HandleOn="Autonomous">
        <Param Type="string" Name="Reason"/>
    </RemoteProcedure>
</Component>
