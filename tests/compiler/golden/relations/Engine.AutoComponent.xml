<Component Name="Engine" Namespace="Game"/>
