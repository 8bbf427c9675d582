<Component Name="Barge" Namespace="Game" OverrideComponent="true" OverrideController="true"
           OverrideInclude="sample_game/barge.py" Hooks="Replication Rewind Prediction">
    <ComponentRelation Constraint="Required" Name="NetworkTransformComponent" Namespace="Multiplayer" HasController="true"/>
    <ArchetypeProperty Type="float" Name="Speed" Init="2"/>
    <NetworkInput Type="float" Name="Push"/>
    <NetworkProperty Type="float" Name="Fuel" ReplicateFrom="Authority" ReplicateTo="Client" Init="10" IsPredictable="true" IsRewindable="true" GenerateEventBindings="true"/>
    <NetworkProperty Type="Crate" Name="Crates" ReplicateFrom="Authority" ReplicateTo="Client" Container="Vector" Count="MaxCrates" GenerateEventBindings="true"/>
    <NetworkProperty Type="Vector3" Name="Lamps" ReplicateFrom="Authority" ReplicateTo="Client" Container="Array" Count="2"/>
    <RemoteProcedure Name="Load" InvokeFrom="Autonomous" HandleOn="Authority">
        <Param Type="Crate" Name="Crate"/>
    </RemoteProcedure>
</Component>
