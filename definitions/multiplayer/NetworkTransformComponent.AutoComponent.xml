<?xml version="1.0"?>
<Component Name="NetworkTransformComponent" Namespace="Multiplayer"
           OverrideComponent="true" OverrideController="true"
           OverrideInclude="autogen.components.transform"
           Description="Where an entity is, in the world or relative to a parent entity.">

    <ArchetypeProperty Type="bool" Name="CompactUpdates" Init="false" ExposeToEditor="true"
                       Description="Sends the position and the rotation in 12 bytes, and not 28, to those who only watch."/>

    <NetworkProperty Type="Vector3" Name="Translation" ReplicateFrom="Authority" ReplicateTo="Client"
                     IsRewindable="true" IsPredictable="true" GenerateEventBindings="true"
                     ExposeToEditor="true" ExposeToScript="true"
                     Description="Position in metres, in the parent's space if there is one."/>
    <NetworkProperty Type="Quaternion" Name="Rotation" ReplicateFrom="Authority" ReplicateTo="Client"
                     IsRewindable="true" IsPredictable="true" GenerateEventBindings="true"
                     ExposeToEditor="true" ExposeToScript="true"
                     Description="Orientation, in the parent's space if there is one."/>
    <NetworkProperty Type="float" Name="Scale" Init="1" ReplicateFrom="Authority" ReplicateTo="Client"
                     IsRewindable="true" IsPredictable="true" GenerateEventBindings="true"
                     ExposeToEditor="true" ExposeToScript="true"
                     Description="Uniform scale."/>
    <NetworkProperty Type="NetEntityId" Name="ParentEntityId" ReplicateFrom="Authority" ReplicateTo="Client"
                     IsRewindable="true" IsPredictable="true" GenerateEventBindings="true"
                     ExposeToScript="true"
                     Description="The entity that this one moves with, or the invalid id."/>
    <NetworkProperty Type="uint8" Name="ResetCount" ReplicateFrom="Authority" ReplicateTo="Client"
                     IsRewindable="true" IsPredictable="true" GenerateEventBindings="true"
                     ExposeToScript="true"
                     Description="Counts teleports. Nothing is blended across a change of it."/>
</Component>
