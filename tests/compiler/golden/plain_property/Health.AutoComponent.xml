<Component Name="Health" Namespace="Game" Description="What can be hurt.">
    <NetworkProperty Type="uint8" Name="HitPoints" ReplicateFrom="Authority" ReplicateTo="Client" Init="100" ExposeToEditor="true" Description="At 0 it dies."/>
</Component>
