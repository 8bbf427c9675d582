<Component Name="Gunner" Namespace="Bench" OverrideController="true" OverrideInclude="benchmarks.game.gunner">
    <ComponentRelation Constraint="Required" Name="NetworkTransformComponent" Namespace="Multiplayer"/>
    <RemoteProcedure Name="Fire" InvokeFrom="Autonomous" HandleOn="Authority"/>
    <RemoteProcedure Name="Fired" InvokeFrom="Authority" HandleOn="Client" IsReliable="false">
        <Param Type="uint8" Name="Hits"/>
    </RemoteProcedure>
</Component>
