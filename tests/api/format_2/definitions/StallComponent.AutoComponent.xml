<Component Name="StallComponent" Namespace="Depot" FormerName="Booth" Hooks="Replication Rewind Prediction"
           OverrideComponent="true" OverrideController="true" OverrideInclude="depot.stall"
           Description="Maps, optionals, requests and hooks.">
    <ArchetypeProperty Type="uint8" Name="Tax" Init="1"/>
    <NetworkProperty Type="uint16" Name="Prices" Container="Map" Key="Label" Count="4" ReplicateFrom="Authority"
                     ReplicateTo="Client" IsRewindable="true" GenerateEventBindings="true"/>
    <NetworkProperty Type="optional&lt;Vector3&gt;" Name="Sign" FormerName="Board" ReplicateFrom="Authority"
                     ReplicateTo="Client" IsSaved="false"/>
    <RemoteProcedure Name="Buy" InvokeFrom="Client" HandleOn="Authority" Returns="uint32">
        <Param Type="Label" Name="Item"/>
    </RemoteProcedure>
</Component>
