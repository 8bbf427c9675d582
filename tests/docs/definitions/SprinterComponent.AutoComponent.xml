<Component Name="SprinterComponent" Namespace="Arena">
    <NetworkProperty Type="bool" Name="Sprinting" ReplicateFrom="Authority" ReplicateTo="Client" IsPredictable="true"/>
    <NetworkProperty Type="float" Name="Stamina" ReplicateFrom="Authority" ReplicateTo="Autonomous" ExposeToEditor="true"/>
    <RemoteProcedure Name="SetSprinting" InvokeFrom="Autonomous" HandleOn="Authority">
        <Param Type="bool" Name="On"/>
    </RemoteProcedure>
</Component>
