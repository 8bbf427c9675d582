<Component Name="Crane" Namespace="Game" OverrideComponent="true" OverrideController="true"
           OverrideInclude="overrides/crane.py">
    <NetworkProperty Type="uint8" Name="Crates" ReplicateFrom="Authority" ReplicateTo="Client"/>
</Component>
