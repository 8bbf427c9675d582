<Component Name="LampComponent" Namespace="Coast"
           OverrideController="true" OverrideInclude="coast/lamp.py">
    <ComponentRelation Constraint="Required" HasController="true"
                       Name="NetworkTransformComponent" Namespace="Multiplayer"/>
    <ComponentRelation Constraint="Required" HasController="true"
                       Name="BatteryComponent" Namespace="Power"/>
    <NetworkProperty Type="Colour" Name="Colour" ReplicateFrom="Authority" ReplicateTo="Client"/>
    <RemoteProcedure Name="Switch" InvokeFrom="Autonomous" HandleOn="Authority">
        <Param Type="Colour" Name="Colour"/>
    </RemoteProcedure>
</Component>
