<?xml version="1.0"?>
<Component Name="Lamp" Namespace="Lab" OverrideController="true" OverrideInclude="tests.game.behaviour"
           Description="Predicted, with no input.">
    <NetworkProperty Type="bool" Name="Lit" ReplicateFrom="Authority" ReplicateTo="Client" IsPredictable="true" GenerateEventBindings="true"/>
    <RemoteProcedure Name="Flick" InvokeFrom="Autonomous" HandleOn="Authority" IsReliable="false"/>
</Component>
