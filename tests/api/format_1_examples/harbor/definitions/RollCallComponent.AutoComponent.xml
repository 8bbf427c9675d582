<?xml version="1.0"?>
<Component Name="RollCallComponent" Namespace="Harbor"
           Description="Starts a headless match once all have joined, and ends it with all reporting before any leaves.">
    <NetworkProperty Type="Progress" Name="Progress" ReplicateFrom="Autonomous" ReplicateTo="Authority"/>
    <NetworkProperty Type="Order" Name="Order" ReplicateFrom="Authority" ReplicateTo="Autonomous"/>
</Component>
