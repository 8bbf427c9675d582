<Component Name="Health" Namespace="Game">
    <RemoteProcedure Name="Hurt" InvokeFrom="Server" HandleOn="Authority">
        <Param Type="float" Name="Amount"/>
    </RemoteProcedure>
    <RemoteProcedure Name="Reset" InvokeFrom="Server" HandleOn="Authority" IsPublic="false"/>
</Component>
