<?xml version="1.0"?>
<Component Name="RollCallComponent" Namespace="Harbor"
           Description="Ends a headless match, with every peer reporting before any leaves.">
    <NetworkProperty Type="Progress" Name="Progress" ReplicateFrom="Autonomous" ReplicateTo="Authority"/>
    <NetworkProperty Type="bool" Name="Called" ReplicateFrom="Authority" ReplicateTo="Autonomous"/>
</Component>
