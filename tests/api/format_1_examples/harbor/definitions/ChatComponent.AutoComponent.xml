<?xml version="1.0"?>
<Component Name="ChatComponent" Namespace="Harbor"
           OverrideComponent="true" OverrideController="true" OverrideInclude="harbor/components/chat.py"
           Description="Carries a sailor's words to everyone.">
    <ComponentRelation Constraint="Required" Name="SailorComponent"/>

    <RemoteProcedure Name="Say" InvokeFrom="Autonomous" HandleOn="Authority">
        <Param Type="Line" Name="Text"/>
    </RemoteProcedure>
    <RemoteProcedure Name="Hear" InvokeFrom="Authority" HandleOn="Client">
        <Param Type="Line" Name="Text"/>
    </RemoteProcedure>
</Component>
