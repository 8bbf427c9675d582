<Component Name="Door" Namespace="Game">
    <RemoteProcedure Name="Open" InvokeFrom="Autonomous" HandleOn="Authority" Description="Ask to open it.">
        <Param Type="uint16" Name="Code" Description="The lock's number."/>
        <Param Type="bool" Name="Quietly" DefaultValue="true"/>
    </RemoteProcedure>
    <RemoteProcedure Name="Knock" InvokeFrom="Autonomous" HandleOn="Authority"/>
</Component>
