<Component Name="LampComponent" Namespace="Coast" Description="A lighthouse's lamp.">
  <NetworkProperty Type="Beam" Name="Beam" Init="Beam::Steady"
                   ReplicateFrom="Authority" ReplicateTo="Client"/>
</Component>
