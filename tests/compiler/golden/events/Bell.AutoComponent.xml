<Component Name="Bell" Namespace="Game">
    <NetworkProperty Type="bool" Name="Ringing" ReplicateFrom="Authority" ReplicateTo="Client" GenerateEventBindings="true"/>
    <NetworkProperty Type="uint8" Name="Notes" ReplicateFrom="Authority" ReplicateTo="Client" Container="Vector" Count="4" GenerateEventBindings="true"/>
    <RemoteProcedure Name="Ring" InvokeFrom="Authority" HandleOn="Client" GenerateEventBindings="true">
        <Param Type="float" Name="Volume"/>
    </RemoteProcedure>
    <RemoteProcedure Name="Stop" InvokeFrom="Authority" HandleOn="Autonomous" GenerateEventBindings="true"/>
</Component>
