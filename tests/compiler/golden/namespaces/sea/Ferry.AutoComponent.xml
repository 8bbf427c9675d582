<Component Name="Ferry" Namespace="Sea"/>
